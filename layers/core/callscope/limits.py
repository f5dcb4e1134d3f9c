"""Input past these limits is refused at once. Each is well above what call centres bring."""

MIB = 2**20

# Eight hours of talk is about 80,000 words in 10,000 turns.
CALL_CHARACTERS = 1_500_000
CALL_TURNS = 50_000
LABEL_CHARACTERS = 256
# Contact Lens sends no more in one segment.
LIVE_TURN_CHARACTERS = 16_384

FILE_LINES = 1_000_000
# Sizes are after decompression. JSON Lines is streamed; every other format is held whole.
JSON_LINES_BYTES = 2048 * MIB
DOCUMENT_BYTES = 256 * MIB
SHEET_BYTES = 64 * MIB
YAML_BYTES = MIB
SCORECARD_PHRASES = 5_000

RECORDING_SECONDS = 12 * 3600
# Pitch and loudness are measured on no more than this much of one turn.
MEASURED_TURN_SECONDS = 120
