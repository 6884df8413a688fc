"""Trial compiles and their cache. The one package that starts a compiler."""
