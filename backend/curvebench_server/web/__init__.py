"""What every feature's routes share: finding rows, writing replies, and limits on requests."""
