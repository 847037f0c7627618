// Command aval is a gateway between an AI agent and the systems that it acts on.
package main

import (
	"os"

	"github.com/aval-gateway/aval/internal/cli"
)

func main() { os.Exit(cli.Main()) }
