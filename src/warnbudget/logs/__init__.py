"""Build logs in, snapshots out."""
