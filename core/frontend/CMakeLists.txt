# The worker: the only program that links clang, LLVM and Polly.
