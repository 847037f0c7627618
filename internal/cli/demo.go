package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"

	"github.com/aval-gateway/aval/internal/demo"
)

type demoCommand struct {
	Example string `arg:"" default:"clinic" enum:"clinic" help:"Which example: ${enum}."`
	Listen  string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to listen (default: ${default})."`
}

func (c *demoCommand) Run(ctx context.Context, term *terminal) error {
	listener, err := listen(c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	return demo.Run(ctx, demo.Options{
		Example: c.Example, Listener: listener, Out: term.out,
		Log: slog.New(slog.NewTextHandler(term.err, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
}

func listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w\n  hint: choose another address, such as --listen 127.0.0.1:8081", err)
	}
	return listener, nil
}
