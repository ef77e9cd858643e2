# More flags for the server, as in `make run ARGS="--listen 0.0.0.0:8080"`.
ARGS ?=
# More flags for the Rust tests. `--include-ignored` adds those that need PostgreSQL or outside data.
TEST_ARGS ?=

.PHONY: run test lint bench dist wasm-target browser

# The server's build script would begin the pages' wasm last of all, and leave a core idle. Here it finds that done.
run: wasm-target
	CARGO_ENCODED_RUSTFLAGS=--cfg=erase_components cargo build --locked --quiet --package kempelen-web \
		--target wasm32-unknown-unknown --profile web --target-dir target/front & trap "kill $$! 2>/dev/null" INT; \
	cargo run --locked --profile quick --package kempelen -- serve $(ARGS)

test: wasm-target browser e2e/.venv
	cargo test --locked --workspace --no-fail-fast -- $(TEST_ARGS)
	cargo build --locked --workspace --all-targets
	cd e2e && .venv/bin/pytest -p no:cacheprovider api
	cd e2e && npm test

lint: wasm-target e2e/node_modules e2e/.venv
	cargo fmt --all --check
	cargo deny --locked check bans licenses sources
	cargo clippy --locked --workspace --all-targets --features kempelen-fuzz/targets -- -D warnings
	cargo clippy --locked --package kempelen-web --package kempelen-analysis-worker --lib \
		--target wasm32-unknown-unknown --target-dir target/front -- -D warnings
	cd e2e && npm run lint
	cd e2e && .venv/bin/ruff format --no-cache --check && .venv/bin/ruff check --no-cache
	cd e2e && .venv/bin/mypy --strict --cache-dir /dev/null benchmarks/bounds.py benchmarks/figures.py \
		benchmarks/learning.py benchmarks/speech.py

bench: wasm-target e2e/.venv
	cargo build --locked --release --workspace
	e2e/.venv/bin/python e2e/benchmarks/figures.py target/release
	e2e/.venv/bin/python e2e/benchmarks/bounds.py target/release
	e2e/.venv/bin/python e2e/benchmarks/learning.py target/release

dist: wasm-target
	cargo build --locked --release --workspace
	packaging/build target/release target/dist

wasm-target:
	@command -v cargo >/dev/null || { echo "Kempelen needs Rust 1.95 or later: see https://rustup.rs" >&2; exit 1; }
	@test -d "$$(rustc --print target-libdir --target wasm32-unknown-unknown)" || rustup target add wasm32-unknown-unknown

browser: e2e/node_modules
	@test -n "$$CHROMIUM" || command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| (cd e2e && npx playwright install chromium)

e2e/node_modules: e2e/package-lock.json
	@command -v npm >/dev/null || { echo "The browser tests need Node.js 20 or later, with npm" >&2; exit 1; }
	cd e2e && npm ci
	@touch $@

e2e/.venv: e2e/requirements.txt
	python3 -m venv $@
	$@/bin/pip install --quiet --requirement $<
	@touch $@
