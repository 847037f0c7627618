.PHONY: build schema test simulate chaos lint bench dist

build:
	CGO_ENABLED=0 go build -o aval ./cmd/aval

schema:
	go run ./cmd/aval schema catalogue > schema/catalogue.schema.json
	go run ./cmd/aval schema golden > schema/golden.schema.json

# The race detector needs a C compiler. Without one the tests run without it.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

# With AVAL_TEST_POSTGRES set to a server's URL, all that touches the store runs a second time, on PostgreSQL.
STORED := $(addprefix ./internal/,store/... auth gate/... api mcpserver account evidence notify)

test:
	go test $(RACE) -timeout 30m ./...
	go test ./internal/gate/simulation -histories 300
ifeq ($(AVAL_TEST_POSTGRES)$(filter true,$(CI)),)
	@echo "Skipped: the tests on PostgreSQL, which need AVAL_TEST_POSTGRES."
else
	AVAL_TEST_ENGINE=postgres go test $(RACE) -timeout 30m $(STORED)
endif

%/node_modules: %/package-lock.json
	npm ci --prefix $* --ignore-scripts --no-audit --no-fund

lint: e2e/node_modules e2e/mcp/node_modules clients/typescript/node_modules
	go vet ./...
	golangci-lint run
	e2e/node_modules/.bin/tsc -p e2e
	e2e/node_modules/.bin/tsc -p e2e/mcp
	e2e/node_modules/.bin/tsc -p internal/widget
	e2e/node_modules/.bin/tsc -p clients/typescript --noEmit
	e2e/node_modules/.bin/tsc -p e2e/clients
	clients/typescript/node_modules/.bin/oxlint --deny-warnings
	mypy --strict clients/python/src/aval_client examples/python-chatbot e2e/clients/story.py
	ruff check
	ruff format --check clients examples e2e

# For example: make bench BENCH="-suite growth". See docs/speed.md.
bench:
	go run ./bench $(BENCH)

dist:
	deploy/dist.sh

# Both are explained in docs/guarantees.md.
HISTORIES ?= 10000
simulate:
	cd internal/gate/simulation && go test -timeout 0 -histories $(HISTORIES)

chaos:
	go run ./e2e/chaos -engine sqlite $(CHAOS)
	go run ./e2e/chaos -engine postgres $(CHAOS)
