package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aval-gateway/aval/internal/store"
)

type nodesCommand struct {
	dataFlags
	listFlags
}

func (c *nodesCommand) Run(ctx context.Context, term *terminal) error {
	return c.withStore(ctx, func(s *store.Store) error {
		nodes, err := s.Read(ctx).Nodes()
		if err != nil {
			return err
		}
		err = printList(term, c.listFlags, nodes, "NODE\tCATALOGUE\tSEEN", func(n store.Node) []string {
			return []string{n.Name, fmt.Sprintf("%.12s", n.Catalog), n.SeenAt.Format(time.RFC3339)}
		})
		if err == nil && nodes.Differ() {
			return errors.New("the nodes have different catalogues: give each the same files, and look in its log for a refused reload")
		}
		return err
	})
}
