"""What every command shares: running, options, streams and the terminal."""
