# `make demo`, `make test` and `make bench` each install what they need.

export PATH := $(CURDIR)/target/toolchain/bin:$(HOME)/.cargo/bin:$(PATH)
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
SCHEMES := bls12-381,ristretto255,type1
SCRIPTS := .ci/run $(wildcard scripts/*.sh tests/compat/*.sh crates/cli/tests/*.sh)

.PHONY: build demo test lint test-no-std test-rust test-demo bench test-tools
.NOTPARALLEL:

build:
	@scripts/require.sh cc cargo
	cargo build --locked --release -p byname-cli

demo: build
	@scripts/demo.sh "$(TARGET)/release"

test: lint test-no-std test-rust test-demo

test-tools:
	@scripts/require.sh cc cargo cargo-clippy cargo-fmt shellcheck age gp node npm script setsid time

tests/node_modules: tests/package-lock.json | test-tools
	cd tests && npm ci --no-audit --no-fund
	@touch $@

lint: test-tools
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps -p byname
	shellcheck $(SCRIPTS)

# blst takes std on any target that has it, unless it is told otherwise.
STANDALONE := --locked -p byname-no-std-check --profile bare --features standalone
test-no-std: export BLST_TEST_NO_STD := 1
test-no-std: test-tools
	cargo rustc $(STANDALONE) --crate-type cdylib -- -C link-arg=-Wl,--no-undefined
	cargo rustc $(STANDALONE),bls12-381 --crate-type cdylib -- -C link-arg=-Wl,--no-undefined
	cargo clippy $(STANDALONE),bls12-381 -- -D warnings
	cargo clippy $(STANDALONE),bls12-381,alloc -- -D warnings

# The later runs force the portable cipher, and then each other back end of modular arithmetic.
test-rust: test-tools tests/node_modules
	cargo test --locked
	cargo test --locked -p byname --test library --no-default-features --features std,$(SCHEMES)
	for backend in portable unsaturated; do \
		cargo test --locked -p byname-math -p byname-schemes --features byname-math/force-$$backend \
			-- type1::tests rfc5091 || exit; \
	done

test-demo: test-tools
	cargo build --locked
	scripts/demo.sh "$(TARGET)/debug"

bench: build
	@scripts/require.sh age gp libgmp-dev time
	BYNAME="$(TARGET)/release/byname" cargo bench --locked -p byname-bench
