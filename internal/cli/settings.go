package cli

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

// setting returns the variable NAME or, failing that, the content of the file that NAME_FILE names.
func setting(name string) (value string, set bool, err error) {
	if value, set = os.LookupEnv(name); set {
		return value, true, nil
	}
	path, set := os.LookupEnv(name + "_FILE")
	if !set {
		return "", false, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", false, fmt.Errorf("%s_FILE: %w", name, err)
	}
	return strings.TrimSpace(string(yamlfile.Clean(content))), true, nil
}

// env gives a catalogue its variables.
func (t *terminal) env(name string) (string, bool) {
	value, set, err := setting(name)
	if err != nil {
		t.notef("aval: %v", err) // the catalogue goes on to report the variable as unset
	}
	return value, set
}

// fromFiles lets a file give any flag that a variable can.
var fromFiles = kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	for _, name := range flag.Envs {
		if _, direct := os.LookupEnv(name); direct {
			break
		}
		if value, set, err := setting(name); set || err != nil {
			return value, err
		}
	}
	return nil, nil
})

// logFlags say how a server logs.
type logFlags struct {
	LogFormat string     `default:"text" enum:"text,json" env:"AVAL_LOG_FORMAT" help:"One of: ${enum}."`
	LogLevel  slog.Level `default:"info" env:"AVAL_LOG_LEVEL" placeholder:"LEVEL" help:"debug, info, warn or error."`
}

func (f logFlags) logger(w io.Writer) *slog.Logger {
	opts := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, opts))
	}
	return slog.New(slog.NewTextHandler(w, opts))
}
