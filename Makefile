# `make demo`, `make js`, `make web`, `make serve`, `make test`, `make fuzz` and `make bench` each install what they need.

export PATH := $(CURDIR)/target/toolchain/bin:$(HOME)/.cargo/bin:$(PATH)
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
SCRIPTS := .ci/run $(wildcard scripts/*.sh tests/compat/*.sh crates/cli/tests/*.sh firmware/*.sh rtl/*.sh)

WASM_CARGO := scripts/cargo-wasm.sh
# blst needs a C compiler for WebAssembly. These variables name another.
WASM_CC := $(or $(CC_wasm32_unknown_unknown),clang-19) $(or $(AR_wasm32_unknown_unknown),llvm-ar-19)

.PHONY: build demo js js-tools test test-tools lint lint-js test-no-std test-rust test-wasm test-js
.PHONY: test-programs test-server test-demo test-constant-time lint-dependencies fuzz
.PHONY: bench bench-rust bench-js plots
.PHONY: web serve test-web bench-web
.PHONY: c c-header firmware-tools lint-firmware test-firmware bench-firmware
.PHONY: rtl-tools lint-rtl test-rtl bench-rtl

# Only the whole suite runs side by side: benchmarks must not. Cargo keeps its own count of jobs.
ifdef WHOLE_SUITE
unexport MAKEFLAGS MFLAGS WHOLE_SUITE
else
.NOTPARALLEL:
endif

build:
	@scripts/require.sh cc cargo
	cargo build --locked --release -p byname-cli

demo: build
	@scripts/demo.sh "$(TARGET)/release"

js: node_modules | js-tools
	node js/scripts/build.js

js-tools:
	@scripts/require.sh cc cargo node npm wasm-opt $(WASM_CC) wasm32-unknown-unknown

web: js
	node web/scripts/build.js

serve: web build
	@scripts/serve.sh "$(TARGET)/release"

# For this machine, or: make c CORE=cortex-m0 SCHEMES='lattice-1024 vbnn-ristretto255'
PREFIX ?= $(TARGET)/c/$(or $(CORE),host)
c:
	scripts/build-c.sh "$(PREFIX)" $(CORE) $(SCHEMES)

C_HEADER := cargo run --quiet --locked --profile tool -p byname-header
c-header:
	@scripts/require.sh cc cargo
	$(C_HEADER) >"$(TARGET)/byname.h" && mv "$(TARGET)/byname.h" crates/ffi/include

# This also runs within `npm install` of the repository, whose own settings must not reach it.
node_modules: package-lock.json | js-tools
	npm ci --prefix . --global=false --include=dev --include=optional --dry-run=false \
		--ignore-scripts --no-audit --no-fund
	@touch $@

# Two parts run at once, since each has stretches that use one core.
SUITE := web test-constant-time lint lint-js lint-dependencies test-no-std test-rust test-firmware
SUITE += test-js test-rtl test-server test-web test-wasm lint-firmware test-demo
test:
	@$(MAKE) --no-print-directory --jobs 2 --output-sync=target WHOLE_SUITE=1 $(SUITE)

# The server embeds the app. With the app there first, it is built only once.
ifdef WHOLE_SUITE
lint test-programs test-rust: | web
# This may install another Rust, which must not happen under a build.
test-tools firmware-tools rtl-tools test-constant-time lint-dependencies: | js-tools
endif

test-tools:
	@scripts/require.sh cc cargo cargo-clippy cargo-fmt shellcheck age gp node npm script setsid time

lint: test-tools
	@scripts/require.sh pkg-config libssl-dev valgrind
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps -p byname
	shellcheck $(SCRIPTS)

lint-js: js test-tools
	$(WASM_CARGO) clippy -p byname-wasm --target wasm32-unknown-unknown --all-features -- -D warnings
	npx prettier --check js web tests/system *.js *.json
	npx eslint --max-warnings 0
	for project in js/scripts tests/system/reader web web/src/download web/scripts; do npx tsc -p $$project || exit; done

lint-dependencies:
	@scripts/require.sh cargo cargo-deny
	cargo deny --locked --workspace --all-features check --hide-inclusion-graph bans licenses

# blst takes std on any target that has it, unless it is told otherwise.
STANDALONE := --locked -p byname-no-std-check --profile bare --features standalone
test-no-std: export BLST_TEST_NO_STD := 1
test-no-std: test-tools
	cargo rustc $(STANDALONE) --crate-type cdylib -- -C link-arg=-Wl,--no-undefined
	cargo rustc $(STANDALONE),every-scheme --crate-type cdylib -- -C link-arg=-Wl,--no-undefined
	cargo clippy $(STANDALONE) -- -D warnings
	cargo clippy $(STANDALONE),every-scheme -- -D warnings
	cargo clippy $(STANDALONE),every-scheme,alloc -- -D warnings

# The later runs force the portable cipher, and then each other arithmetic back end.
test-rust: test-tools node_modules
	cargo test --locked
	cargo test --locked -p byname --test library --no-default-features --features std,all-schemes,channel,primitives,renewal,transport
	for backend in portable unsaturated; do \
		cargo test --locked -p byname-math -p byname-schemes --features byname-math/force-$$backend \
			-- type1::tests rsa::tests rfc5091 lattice::tests cham:: || exit; \
	done

# The unit tests of the back ends that only WebAssembly has.
WASI := --target wasm32-wasip1 --lib --no-default-features
test-wasm: js-tools test-tools
	@scripts/require.sh wasm32-wasip1
	$(WASM_CARGO) clippy $(WASI) --profile test -p byname --features std -- -D warnings
	$(WASM_CARGO) test $(WASI) -p byname --features std aead
	$(WASM_CARGO) test $(WASI) -p byname-math -p byname-schemes -- unsaturated simd128 lattice::tests cham::

test-constant-time:
	scripts/test-constant-time.sh

test-programs: test-tools
	cargo build --locked --bins --example identities

NODE_TEST := BYNAME_BUILD="$(TARGET)/debug" node --test --test-concurrency 2 --test-reporter spec
test-js: js test-programs
	@scripts/require.sh chromium firefox-esr git
	$(NODE_TEST) js/test/*.test.js tests/system/*.test.js

test-server: js test-programs
	@scripts/require.sh postgresql openssl prlimit
	$(NODE_TEST) tests/system/server/*.test.js

test-web: web test-programs
	@scripts/require.sh chromium
	cd web && $(NODE_TEST) test/*.test.js

test-demo: test-programs
	scripts/demo.sh "$(TARGET)/debug"

firmware-tools:
	@scripts/require.sh cc c++ cargo pkg-config qemu-system-arm arm-none-eabi-gcc libnewlib-arm-none-eabi \
		thumbv6m-none-eabi thumbv7em-none-eabi

# The compiler checks the C, with warnings denied, wherever a test builds it.
lint-firmware: firmware-tools test-tools
	$(C_HEADER) | diff crates/ffi/include/byname.h -
	cd firmware && for target in thumbv6m-none-eabi thumbv7em-none-eabi; do \
		cargo clippy --locked --target $$target -p byname-ffi -p byname-paper --no-default-features \
			--features lattice-1024,vbnn-ristretto255 -- -D warnings || exit; \
	done
	cd firmware/sensor-rust && cargo fmt --check && BUNDLE=/dev/null cargo clippy --locked \
		--target thumbv6m-none-eabi --target-dir "$(TARGET)/sensor-rust" -- -D warnings

# The known answers also run on 32-bit and 64-bit Arm, with the tests of each one's transform.
test-firmware: firmware-tools test-programs
	BYNAME_BUILD="$(TARGET)/debug" cargo test --locked --test firmware
	for bits in 32 64; do \
		scripts/cargo-arm.sh $$bits test -p byname-known-answers -p byname-math --lib --tests -- \
			known_answers ring:: bls12_381:: || exit; \
	done

rtl-tools:
	@scripts/require.sh cc c++ cargo verilator yosys

lint-rtl: rtl-tools
	rtl/twiddles.sh | cmp - rtl/src/byname_twiddles.v
	for scheme in 8 9 10 11; do \
		verilator --lint-only -Wall --default-language 1364-2005 -GSCHEME=$$scheme rtl/src/*.v || exit; \
	done

test-rtl: lint-rtl test-programs
	BYNAME_BUILD="$(TARGET)/debug" cargo test --locked --test core

# Every parser for five minutes, or: make fuzz FUZZ_SECONDS=60 FUZZ_TARGET=keys
FUZZ_SECONDS ?= 300
fuzz:
	scripts/fuzz.sh $(FUZZ_SECONDS) $(FUZZ_TARGET)

bench: bench-rust bench-js bench-web bench-firmware bench-rtl

bench-rust: build js
	@scripts/require.sh age gp libgmp-dev pkg-config libssl-dev time
	BYNAME="$(TARGET)/release/byname" cargo bench --locked -p byname-bench

bench-js: js
	@scripts/require.sh chromium firefox-esr
	node js/bench/main.js
	node js/bench/primitives/main.js

# After a change to the figures in docs/.
plots:
	@scripts/require.sh node
	node js/bench/plots/main.js

bench-web: web build
	@scripts/require.sh chromium
	BYNAME="$(TARGET)/release/byname" node web/bench/main.js

bench-firmware: firmware-tools build
	BYNAME_BUILD="$(TARGET)/release" cargo bench --locked -p byname-lab

bench-rtl: rtl-tools
	cargo bench --locked -p byname-rtl
