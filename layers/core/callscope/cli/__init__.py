"""The `callscope` command. Commands import what they need when run, which keeps `--help` instant."""
