.PHONY: stage-demo

# Makes streamer/demo/upgrade.jsonl.gz anew, in about four minutes.
stage-demo: .venv/has-test
	$(BIN)/python -m scripts.stage_demo
