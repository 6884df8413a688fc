"""What compilers know, and the one place that starts them."""
