.PHONY: bench

# make bench ARGS="--size 0.1 --only replay"; see docs/performance.md.
bench: .venv/has-test
	$(BIN)/python -m benchmarks.bench $(ARGS)
