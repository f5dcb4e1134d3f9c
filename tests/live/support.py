"""A model-written call with secrets planted in it, and Contact Lens's events."""

PLANTED = [
    ("agent", "good morning larch furniture how can i help"),
    ("customer", "hello my name is orsolya vandersloot and the trampoline i ordered arrived broken"),
    ("agent", "i'm sorry to hear that can i take the long card number"),
    ("customer", "five five five five"),
    ("customer", "5555 5555"),
    ("agent", "yes"),
    ("customer", "forty four forty four"),
    ("agent", "thank you mrs vandersloot and the other card"),
    ("customer", "it's 4012 8888 8888 1881"),
    ("agent", "right vandersloot i've refunded that for you"),
]
SECRETS = ("orsolya", "vandersloot", "five five", "5555 5555", "forty four", "4012 8888", "8888 1881")


def segment(number, speaker, text):
    times = {"BeginOffsetMillis": 5000 * number, "EndOffsetMillis": 5000 * number + 4000}
    return {"Transcript": {"Id": f"t{number}", "ParticipantRole": speaker.upper(), "Content": text} | times}


def voice_event(contact, *segments, kind="SEGMENTS", language="en-US"):
    event = {"Version": "1.0.0", "Channel": "VOICE", "ContactId": contact, "LanguageCode": language, "EventType": kind}
    return event | ({"Segments": list(segments)} if segments else {})
