# Each target installs the tools that it needs. docs/testing.md describes the tests.

# With its default shell, the Make 3.81 of macOS starts some commands itself, and ignores this PATH.
SHELL := /bin/bash
export PATH := $(CURDIR)/target/toolchain/bin:$(HOME)/.cargo/bin:$(PATH)
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
WASM_CARGO := scripts/cargo-wasm.sh

# What each part needs, by the names that scripts/require.sh knows.
RUST_TOOLS := cc cargo cargo-clippy cargo-fmt pkg-config libssl-dev valgrind
NATIVE_TEST_TOOLS := cc cargo age newest-age faketime git gp jq mosquitto mosquitto_pub node script setpriv setsid strace time prlimit unzip
WASM_TOOLS := cc cargo node wasm-opt wasm32-unknown-unknown
CORTEX_M := thumbv6m-none-eabi thumbv7em-none-eabi
DEVICES := $(CORTEX_M) thumbv7em-none-eabihf thumbv8m.main-none-eabi riscv32imc-unknown-none-elf \
	$(if $(FULL),thumbv8m.main-none-eabihf)
FIRMWARE_TOOLS := cc c++ cargo cmake faketime jq pkg-config qemu-system-arm arm-none-eabi-gcc libnewlib-arm-none-eabi \
	qemu-system-riscv32 riscv64-unknown-elf-gcc picolibc-riscv64-unknown-elf $(DEVICES)
RTL_TOOLS := cc c++ cargo verilator $(if $(FULL),yosys)
SERVER_TOOLS := age newest-age git script setsid sops postgresql pgbouncer mailpit openssl prlimit systemd-analyze
BROWSERS := chromium firefox-esr
JS_TOOLS := $(BROWSERS) git deno bun
DIST_TOOLS := cc cargo dpkg-deb zip musl-gcc x86_64-unknown-linux-musl x86_64-w64-mingw32-gcc x86_64-pc-windows-gnu
APP_TOOLS := $(BROWSERS) WebKitWebDriver xvfb-run xauth mailpit keycloak faketime unzip

.DELETE_ON_ERROR:

### Building

.PHONY: build demo js web serve dist c c-header

build:
	@scripts/require.sh cc cargo
	cargo build --locked --release -p byname-cli

demo:
	@scripts/require.sh cc cargo
	cargo build --locked --profile unoptimized -p byname-cli
	@scripts/demo.sh "$(TARGET)/unoptimized"

# A stamp is an empty file whose name holds a checksum of some sources. Unlike a file's time, the checksum
# also shows a source that was deleted, renamed, or edited during the last build.
stamp = target/stamps/$1.$(firstword $(shell find $2 \( -name generated -o -name tests -o -name examples \) \
	-prune -o -type f -exec cksum {} + | LC_ALL=C sort | cksum))
target/stamps/%:
	@mkdir -p $(@D) && rm -f $(basename $@).* && touch $@

JS_SOURCES := $(filter-out crates/cli crates/ffi crates/fs crates/server,$(wildcard crates/*)) Cargo.toml Cargo.lock \
	$(WASM_CARGO) js/src js/scripts js/package.json js/tsconfig.json package-lock.json LICENSE-*
WEB_SOURCES := web/src web/public web/scripts web/package.json web/tsconfig.json

js: js/dist/NOTICES.txt
js/dist/NOTICES.txt: $(call stamp,js,$(JS_SOURCES)) | node_modules
	@scripts/require.sh $(WASM_TOOLS)
	node js/scripts/build.js

web: web/dist/NOTICES.txt
web/dist/NOTICES.txt: $(call stamp,web,$(WEB_SOURCES)) js/dist/NOTICES.txt
	node web/scripts/build.js

# This also runs inside `npm install` of the repository. The flags override that install's settings.
node_modules: package-lock.json
	@scripts/require.sh node npm
	npm ci --prefix . --global=false --include=dev --include=optional --dry-run=false \
		--ignore-scripts --no-audit --no-fund
	@touch $@

serve: web build
	@scripts/serve.sh "$(TARGET)/release"

PYTHON := $(TARGET)/python/bin
$(PYTHON)/maturin: python/requirements.txt
	@scripts/require.sh python3-venv
	python3 -m venv --clear "$(TARGET)/python"
	"$(PYTHON)/pip" install --quiet --disable-pip-version-check --requirement $<

# Builds the package with these flags, and installs it beside its tools.
INSTALL_PYTHON = VIRTUAL_ENV="$(TARGET)/python" "$(PYTHON)/maturin" develop --manifest-path python/Cargo.toml $1

dist: web $(PYTHON)/maturin
	@scripts/require.sh $(DIST_TOOLS)
	scripts/dist.sh "$(TARGET)/dist"

# For this machine, or: make c CORE=cortex-m0 SCHEMES='lattice-1024 vbnn-ristretto255'
PREFIX ?= $(TARGET)/c/$(or $(CORE),host)
c:
	scripts/build-c.sh "$(PREFIX)" $(CORE) $(SCHEMES)

C_HEADER := cargo run --quiet --locked --profile unoptimized -p byname-header
c-header:
	@scripts/require.sh cc cargo
	$(C_HEADER) >"$(TARGET)/byname.h" && mv "$(TARGET)/byname.h" crates/ffi/include

### The three tiers of tests

LINTS := lint-rust lint-cross lint-docs lint-js lint-python lint-scripts lint-rtl lint-dependencies
# Long parts come first, so that no core is idle at the end.
TESTS := test-constant-time test-firmware test-rust test-rtl test-system test-web test-web-firefox test-server \
	test-js test-python test-no-std test-examples
FULL_TESTS := test-arm-linux test-back-ends test-wasi test-dist
.PHONY: check test test-full lint compilers tools programs $(LINTS) $(TESTS) $(FULL_TESTS)

check: lint-rust test-rust

RUN_SUITE := --no-print-directory --jobs 2 $(if $(filter output-sync,$(.FEATURES)),--output-sync=target) \
	WHOLE_SUITE=1 web $(LINTS) $(TESTS)
test:
	@$(MAKE) $(RUN_SUITE)

test-full:
	@$(MAKE) $(RUN_SUITE) $(FULL_TESTS) FULL=1

# A slow Rust test has `slow_` in its name, and slow JavaScript tests are in files named *.slow.test.js.
# They run only with FULL=1. Every cargo run here selects the default members: a run with other packages
# would build the dependencies again, with other features.
CARGO_TEST = BYNAME_BUILD="$(TARGET)/debug" cargo test --locked --no-fail-fast $1 $(if $(FULL),,-- --skip slow_)
NODE_TEST = BYNAME_BUILD="$(TARGET)/debug" node --test --test-concurrency 2 --test-reporter spec \
	$(filter-out $2 $(if $(FULL),,%.slow.test.js),$(or $(wildcard $1/*.test.js),$(error $1 has no tests)))

# Only a whole suite runs two parts at once. Benchmarks must run alone.
ifdef WHOLE_SUITE
# Cargo keeps its own count of jobs, and a make that a test starts is not part of the suite.
unexport MAKEFLAGS MFLAGS WHOLE_SUITE FULL

# Rust must not be installed while a build runs. All other tools are installed beside the first builds.
compilers:
	@scripts/require.sh $(RUST_TOOLS) node npm wasm32-unknown-unknown wasm32-wasip1 $(DEVICES)
tools: | compilers
	@scripts/require.sh $(NATIVE_TEST_TOOLS) $(WASM_TOOLS) $(FIRMWARE_TOOLS) $(RTL_TOOLS) $(SERVER_TOOLS) \
		$(APP_TOOLS) $(JS_TOOLS) shellcheck cargo-deny
node_modules $(PYTHON)/maturin lint-rust lint-docs test-constant-time test-no-std: | compilers
js/dist/NOTICES.txt lint-cross lint-scripts lint-rtl lint-dependencies: | tools

# These parts lock target/debug, so they take turns. The server embeds the app, so the app is built after
# clippy has read the server, and before the programs are built.
lint-docs web/dist/NOTICES.txt: | lint-rust
lint-cross: | lint-docs
programs: | lint-cross web
test-rust $(FULL_TESTS): | programs
else
.NOTPARALLEL:
endif

### Linters

lint: $(LINTS)

# --all-targets leaves out the tests that have `test = false`.
lint-rust:
	@scripts/require.sh $(RUST_TOOLS)
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --workspace --test '*' -- -D warnings

WASI := --target wasm32-wasip1 --lib --no-default-features
NO_STD := --locked -p byname-no-std-check --profile bare --features standalone
# blst uses std on any target that has std, unless this variable is set.
NO_STD_CARGO := BLST_TEST_NO_STD=1 cargo

# The code that a native build with std leaves out. The C is checked wherever a test compiles it.
lint-cross:
	@scripts/require.sh cargo-clippy cargo-fmt $(WASM_TOOLS) wasm32-wasip1 $(FIRMWARE_TOOLS)
	$(WASM_CARGO) clippy -p byname-wasm -p byname-bench-wasm --target wasm32-unknown-unknown \
		--all-features -- -D warnings
	$(WASM_CARGO) clippy $(WASI) --profile test -p byname --features std -- -D warnings
	for features in every-scheme,alloc $(if $(FULL),'' every-scheme); do \
		$(NO_STD_CARGO) clippy $(NO_STD),$$features -- -D warnings || exit; \
	done
	cd firmware && cargo clippy --locked $(CORTEX_M:%=--target %) -p byname-ffi -p byname-paper \
		--no-default-features --features lattice-1024,vbnn-ristretto255 -- -D warnings
	cd firmware/sensor-rust && cargo fmt --check && BUNDLE=/dev/null cargo clippy --locked \
		--target thumbv6m-none-eabi --target-dir "$(TARGET)/sensor-rust" -- -D warnings

lint-docs:
	@scripts/require.sh cc cargo
	RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps -p byname -p byname-client
	$(C_HEADER) | diff crates/ffi/include/byname.h -

lint-js: js
	npx prettier --check js web tests/system *.js *.json
	npx eslint --max-warnings 0
	for project in js/scripts tests/system/reader web web/src/service web/scripts; do \
		npx tsc -p $$project || exit; \
	done

lint-python: $(PYTHON)/maturin
	cd python && "$(PYTHON)/ruff" format --no-cache --check && "$(PYTHON)/ruff" check --no-cache
	cd python && "$(PYTHON)/mypy" --cache-dir "$(TARGET)/mypy" byname.pyi bench.py

lint-scripts:
	@scripts/require.sh shellcheck
	shellcheck .ci/run scripts/*.sh tests/compat/*.sh crates/cli/tests/*.sh firmware/*.sh firmware/lab/tests/host/*.sh rtl/*.sh

lint-rtl:
	@scripts/require.sh verilator
	rtl/twiddles.sh | cmp - rtl/src/byname_twiddles.v
	for scheme in 8 9 10 11; do \
		verilator --lint-only -Wall --default-language 1364-2005 -GSCHEME=$$scheme rtl/src/*.v || exit; \
	done

lint-dependencies:
	@scripts/require.sh cargo cargo-deny
	cargo deny --locked --workspace --all-features check --hide-inclusion-graph bans licenses

### The parts of `make test`

programs:
	@scripts/require.sh cc cargo
	cargo build --locked --bins --examples

test-rust: node_modules
	@scripts/require.sh $(NATIVE_TEST_TOOLS)
	$(call CARGO_TEST)

# `identities` is a tool of tests/system.
EXAMPLES := $(filter-out identities,$(basename $(notdir $(wildcard crates/byname/examples/*.rs))))
test-examples: programs
	for example in $(EXAMPLES); do "$(TARGET)/debug/examples/$$example" || exit; done
	scripts/demo.sh "$(TARGET)/debug"

test-js: js programs
	@scripts/require.sh $(JS_TOOLS)
	$(call NODE_TEST,js/test)

test-python: programs $(PYTHON)/maturin
	$(call INSTALL_PYTHON)
	BYNAME_BUILD="$(TARGET)/debug" "$(PYTHON)/python" -B -m pytest -p no:cacheprovider python/tests

test-system: js programs
	@scripts/require.sh $(NATIVE_TEST_TOOLS) mailpit
	$(call NODE_TEST,tests/system)

test-server: js programs
	@scripts/require.sh $(SERVER_TOOLS)
	$(call CARGO_TEST,--test postgres)
	$(call NODE_TEST,tests/system/server)

test-web: web programs
	@scripts/require.sh $(APP_TOOLS)
	$(call NODE_TEST,web/test)

test-web-firefox: web programs
	@scripts/require.sh $(APP_TOOLS)
	APP_BROWSER=firefox $(call NODE_TEST,web/test,%/webkit.test.js)

test-firmware: programs
	@scripts/require.sh $(FIRMWARE_TOOLS)
	$(call CARGO_TEST,--test firmware)

test-rtl: programs
	@scripts/require.sh $(RTL_TOOLS)
	$(call CARGO_TEST,--test core)

test-no-std:
	@scripts/require.sh cc cargo
	for features in every-scheme $(if $(FULL),''); do \
		$(NO_STD_CARGO) rustc $(NO_STD),$$features --crate-type cdylib -- -C link-arg=-Wl,--no-undefined || exit; \
	done

# The default and post-quantum schemes, all that is built on them, and two leaks that Valgrind must report.
MAIN_CHECKS := hybrid hybrid-signature lattice-2048 lattice-1024 bf-bls12381 vbnn-ristretto255 \
	key-files files channel transport renewal enrolment packets ceremony split cham hashes ecdh leak-by-branch leak-by-address
test-constant-time:
	scripts/test-constant-time.sh $(if $(FULL),,fastest $(MAIN_CHECKS))

### The parts that only `make test-full` has

# The portable cipher, and then each arithmetic back end that this machine would not choose.
test-back-ends: node_modules
	@scripts/require.sh $(NATIVE_TEST_TOOLS)
	cargo test --locked -p byname --test library --no-default-features \
		--features std,all-schemes,channel,list,primitives,renewal,transport
	for back_end in byname-schemes/force-portable byname-math/force-unsaturated; do \
		cargo test --locked -p byname-math -p byname-schemes --features $$back_end || exit; \
	done

# Each package, installed outside the checkout. The one for Windows runs under Wine.
test-dist: dist
	@scripts/require.sh age cargo-clippy git man script unzip wine wine64
	cargo clippy --locked -p byname-cli -p byname-fs --target x86_64-pc-windows-gnu -- -D warnings
	BYNAME_DIST="$(TARGET)/dist" $(call NODE_TEST,tests/system/dist)

# The back ends that only WebAssembly has.
test-wasi:
	@scripts/require.sh $(WASM_TOOLS) wasm32-wasip1
	scripts/test-matching.sh aead $(WASM_CARGO) test $(WASI) -p byname --features std
	scripts/test-matching.sh 'unsaturated narrow_p256 simd128 lattice::tests gaussian::known_answers cham::' \
		$(WASM_CARGO) test $(WASI) -p byname-math -p byname-schemes

# The known answers, and the arithmetic that differs on Arm.
test-arm-linux:
	for bits in 32 64; do \
		scripts/test-matching.sh 'known_answers ring:: bls12_381:: ristretto:: narrow_p256::' \
			scripts/cargo-arm.sh $$bits test -p byname-known-answers -p byname-math --lib --tests || exit; \
	done

### Fuzzing and benchmarks

.PHONY: fuzz bench bench-rust bench-js bench-web bench-firmware bench-rtl plots

# Every parser for five minutes, or: make fuzz FUZZ_SECONDS=60 FUZZ_TARGET=keys
FUZZ_SECONDS ?= 300
fuzz:
	scripts/fuzz.sh $(FUZZ_SECONDS) $(FUZZ_TARGET)

bench: bench-rust bench-js bench-web bench-firmware bench-rtl

bench-rust: build js $(PYTHON)/maturin
	@scripts/require.sh newest-age minisign gp libgmp-dev pkg-config libssl-dev sqlite3 time
	$(call INSTALL_PYTHON,--release)
	PATH="$(CURDIR)/target/newest-age/bin:$(PYTHON):$$PATH" BYNAME="$(TARGET)/release/byname" cargo bench --locked -p byname-bench

bench-js: js
	@scripts/require.sh $(BROWSERS)
	node js/bench/main.js
	node js/bench/primitives/main.js

# Run this after changing the figures in docs/.
plots:
	@scripts/require.sh node
	node js/bench/plots/main.js

bench-web: web build
	@scripts/require.sh chromium
	BYNAME="$(TARGET)/release/byname" node web/bench/main.js

bench-firmware: build
	@scripts/require.sh $(FIRMWARE_TOOLS)
	BYNAME_BUILD="$(TARGET)/release" cargo bench --locked -p byname-lab

bench-rtl:
	@scripts/require.sh $(RTL_TOOLS) yosys
	cargo bench --locked -p byname-rtl
