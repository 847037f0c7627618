package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
)

// listFlags are those of every listing.
type listFlags struct {
	JSON bool `name:"json" help:"Print one JSON object a line."`
}

// printList prints items as JSON Lines, or as a table whose header and rows have their columns separated by tabs.
func printList[T any](term *terminal, flags listFlags, items []T, header string, row func(T) []string) error {
	if flags.JSON {
		for _, item := range items {
			line, err := json.Marshal(item)
			if err != nil {
				return err
			}
			term.printf("%s", line)
		}
		return nil
	}
	table := tabwriter.NewWriter(term.out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, header)
	for _, item := range items {
		_, _ = fmt.Fprintln(table, strings.Join(row(item), "\t"))
	}
	return table.Flush()
}
