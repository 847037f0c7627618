package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/aval-gateway/aval/internal/demo"
	"github.com/aval-gateway/aval/internal/llm"
)

type demoCommand struct {
	Example string `arg:"" default:"clinic" enum:"clinic,townhall" help:"Which example: ${enum}."`
	Listen  string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to listen, on loopback only (default: ${default})."`

	Model     string `group:"With a model" placeholder:"URL" help:"An OpenAI-compatible endpoint, to drive the page's chat. Its key is read from AVAL_MODEL_KEY."`
	ModelName string `group:"With a model" placeholder:"NAME" help:"The model to ask the endpoint for."`
}

func (c *demoCommand) model() *llm.Model {
	if c.Model == "" {
		return nil
	}
	return &llm.Model{URL: c.Model, Name: c.ModelName, Key: os.Getenv("AVAL_MODEL_KEY")}
}

func (c *demoCommand) Run(ctx context.Context, term *terminal) error {
	listener, err := listen(c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	return demo.Run(ctx, demo.Options{
		Example: c.Example, Listener: listener, Out: term.out, Model: c.model(),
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
