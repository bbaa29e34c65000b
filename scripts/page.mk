BIOME := npx --yes @biomejs/biome@2.6.11

.PHONY: lint-page pictures

lint-page:
	$(BIOME) ci --error-on-warnings streamer/views/html

pictures: .venv/has-test
	$(BIN)/python -m scripts.readme_pictures
