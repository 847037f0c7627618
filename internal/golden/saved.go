package golden

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// Try runs the golden sets and the drill of the catalogue at path. Its errors are those of [Load].
func Try(ctx context.Context, path string) ([]*Report, error) {
	set, err := Load(path)
	if err != nil {
		return nil, err
	}
	tested, err := set.Test(ctx, Options{})
	if err != nil {
		return nil, err
	}
	drilled, err := set.Drill(ctx)
	if err != nil {
		return nil, err
	}
	return []*Report{tested, drilled}, nil
}

// Saved reads the JSON reports in the folder `reports` beside a catalogue. With an error, it returns those that it
// could read.
func Saved(cat *catalog.Catalog) (reports []*Report, err error) {
	if cat.Path == "" {
		return nil, nil
	}
	dir := filepath.Join(filepath.Dir(cat.Path), "reports")
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			report, unread := ReadReport(filepath.Join(dir, name))
			if err = errors.Join(err, unread); unread == nil {
				reports = append(reports, report)
			}
		}
	}
	return reports, err
}

// ReadReport reads what [Report.JSON] wrote.
func ReadReport(path string) (*Report, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := new(Report)
	if json.Unmarshal(yamlfile.Clean(data), r) != nil || !r.whole() {
		return nil, fmt.Errorf("%s is not a report: make one with --report FILE on `aval test` or `aval drill`", path)
	}
	return r, nil
}

func (r *Report) whole() bool {
	for _, t := range r.Trials {
		if t == nil {
			return false
		}
	}
	known := r.Count(Passed) + r.Count(Failed) + r.Count(Skipped) + r.Count(Accepted)
	return (r.Command == "test" || r.Command == "drill") && !r.Date.IsZero() && r.Behaviour != "" && known == len(r.Trials)
}
