"""Getting a lane's warnings from the input that the user gave: logs, snapshots or a build folder."""
