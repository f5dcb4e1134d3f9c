"""The purpose of a call, after Khasanova et al.: selection, scoring and simplification."""
