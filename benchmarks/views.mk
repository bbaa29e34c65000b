.PHONY: bench-fleet bench-page

# make bench-fleet ARGS=100; see docs/performance.md.
bench-fleet: .venv/has-test
	$(BIN)/python -m benchmarks.fleet $(ARGS)

# make bench-page ARGS=upgrade.rolltrace; see docs/performance.md.
bench-page: .venv/has-test
	$(BIN)/python -m benchmarks.page $(ARGS)
