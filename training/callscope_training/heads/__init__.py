"""The small networks on top of the encoder, a file each."""
