"""The steps that work with an acoustic model of any family."""
