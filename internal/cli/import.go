package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/importer"
)

type importCommand struct {
	MCP     importMCPCommand     `cmd:"" name:"mcp" help:"From the tools of an MCP server."`
	OpenAPI importOpenAPICommand `cmd:"" name:"openapi" help:"From an OpenAPI 3 document, in JSON or YAML."`
	Tools   importToolsCommand   `cmd:"" help:"From OpenAI or Anthropic function definitions."`
}

// importFlags are those of every import.
type importFlags struct {
	Output  string `short:"o" placeholder:"FILE" help:"Write this new file, instead of standard output."`
	Backend string `placeholder:"NAME" help:"The backend's name."`
	Prefix  string `placeholder:"TEXT" help:"Start each tool's name with this, to keep two sources apart."`
	Owner   string `placeholder:"NAME" help:"Who answers for the tools."`

	Only   []string `placeholder:"GLOB" help:"Import only these, by name or path."`
	Except []string `placeholder:"GLOB" help:"Leave these out."`

	Read       []string `placeholder:"GLOB" help:"Class these as reads, open to every verified user."`
	AllowReads bool     `xor:"claims" help:"Open, likewise, all that the source calls reads."`
	ConfirmAll bool     `xor:"claims" help:"Ask for confirmation even of what the source calls reads."`
}

func (f importFlags) options() importer.Options {
	return importer.Options{
		Backend: f.Backend, Prefix: f.Prefix, Owner: f.Owner, Only: f.Only, Except: f.Except,
		Read: f.Read, AllowReads: f.AllowReads, ConfirmAll: f.ConfirmAll,
	}
}

// deliver names what was skipped, even if the import failed, and writes the catalogue.
func (f importFlags) deliver(term *terminal, r *importer.Result, err error) error {
	if r != nil {
		for _, s := range r.Skipped {
			term.notef("Not converted: %s: %s", s.Operation, s.Reason)
		}
	}
	switch {
	case err != nil:
	case f.Output == "" || f.Output == "-":
		_, err = term.out.Write(r.Text)
	default:
		err = writeNew(f.Output, r.Text)
	}
	if err != nil {
		return err
	}
	term.notef("Tools imported: %d. Not converted: %d.", len(r.Tools), len(r.Skipped))
	if len(r.Closed) > 0 {
		term.notef("Reads that are blocked until a rule permits them: %d.\n"+
			"  hint: --allow-reads, or --read GLOB, opens them to every verified user", len(r.Closed))
	}
	return nil
}

type importMCPCommand struct {
	Server []string `arg:"" help:"The server's address or, after --, the command that starts it."`
	Header []string `sep:"none" placeholder:"HEADER" help:"A header to send, with a variable in the place of its secret."`
	Env    []string `placeholder:"NAME" help:"A variable that the command inherits, besides PATH and HOME."`
	importFlags
}

func (c *importMCPCommand) Run(ctx context.Context, term *terminal) error {
	server := importer.Server{Headers: c.Header, Env: c.Env}
	if first := c.Server[0]; len(c.Server) == 1 && (strings.Contains(first, "://") || strings.HasPrefix(first, "${")) {
		server.URL = first
	} else {
		server.Command = c.Server
		server.Env = append(c.Env, slices.DeleteFunc([]string{"PATH", "HOME"}, func(name string) bool {
			return os.Getenv(name) == ""
		})...)
	}
	config, err := server.Backend(os.LookupEnv)
	if err != nil {
		return err
	}
	if info, err := os.Stat(filepath.Dir(c.Output)); err == nil && info.IsDir() {
		config.MCP.Dir = filepath.Dir(c.Output) // where it will run once it is served
	}
	listed, err := mcpcall.List(ctx, config, mcpcall.Options{})
	if err != nil {
		return fmt.Errorf("listing the server's tools: %w", err)
	}
	result, err := importer.MCP(server, listed, c.options())
	return c.deliver(term, result, err)
}

type importOpenAPICommand struct {
	File   string   `arg:"" help:"The document, or - for standard input."`
	Tag    []string `placeholder:"TAG" help:"Import only the operations with one of these tags."`
	Method []string `placeholder:"METHOD" help:"Import only the operations with one of these methods."`
	URL    string   `name:"url" placeholder:"URL" help:"The API's address, instead of the document's."`
	Header []string `sep:"none" placeholder:"HEADER" help:"A header to send instead of the document's security schemes, with a variable in the place of its secret."`
	importFlags
}

func (c *importOpenAPICommand) Run(term *terminal) error {
	data, err := readDocument(c.File)
	if err != nil {
		return err
	}
	doc := importer.Document{Data: data, Name: filepath.Base(c.File), URL: c.URL, Headers: c.Header}
	if c.File != "-" {
		folder, err := os.OpenRoot(filepath.Dir(c.File)) // no reference or link leads out of it
		if err != nil {
			return err
		}
		defer func() { _ = folder.Close() }()
		doc.Folder = folder.FS()
	}
	opts := c.options()
	opts.Tags, opts.Methods = c.Tag, c.Method
	result, err := importer.OpenAPI(doc, opts)
	return c.deliver(term, result, err)
}

type importToolsCommand struct {
	File string `arg:"" help:"The definitions, or - for standard input."`
	importFlags
}

func (c *importToolsCommand) Run(term *terminal) error {
	data, err := readDocument(c.File)
	if err != nil {
		return err
	}
	result, err := importer.Functions(data, c.options())
	return c.deliver(term, result, err)
}

func readDocument(path string) ([]byte, error) {
	if path == "-" {
		return importer.Read(os.Stdin)
	} else if strings.Contains(path, "://") {
		return nil, errors.New("an import fetches nothing\n  hint: download the document, and name the file")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return importer.Read(f)
}
