"""Each lane's build folder and compiler, and which lanes a command works on."""
