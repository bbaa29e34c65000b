.PHONY: soak

soak: .venv/has-test
	$(BIN)/python -m benchmarks.soak $(ARGS)
