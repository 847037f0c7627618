package cli

import (
	"runtime"

	"github.com/aval-gateway/aval/internal/version"
)

type versionCommand struct{}

func (versionCommand) Run(term *terminal) error {
	term.printf("aval %s (%s, %s/%s)", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}
