package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/i18n"
)

// remoteFlags are those of the commands with which staff reach a running server.
type remoteFlags struct {
	Server string `default:"http://127.0.0.1:8080" env:"AVAL_URL" placeholder:"URL" help:"The running server (default: ${default}). The staff key is read from AVAL_KEY."`
}

// remote waits for an approved action's re-check and its call, and takes its key to no other address.
var remote = &http.Client{
	Timeout:       3 * time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// call makes one request of the API: a POST of body or, if that is nil, a GET.
func (f *remoteFlags) call(ctx context.Context, path string, body, into any) error {
	key := strings.TrimSpace(os.Getenv("AVAL_KEY")) // not a flag, which other users of the machine could read
	if key == "" {
		return errors.New("AVAL_KEY is not set\n  hint: `aval keys create --role approver --name NAME --group GROUP` makes a staff key")
	}
	method, sent := http.MethodGet, new(bytes.Buffer)
	if body != nil {
		if method = http.MethodPost; json.MarshalWrite(sent, body) != nil {
			return errors.New("the comment is not valid UTF-8")
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(f.Server, "/")+path, sent)
	if err != nil || !strings.HasPrefix(request.URL.Scheme, "http") {
		return errors.New("--server must be an address such as https://aval.example.org")
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	reply, err := remote.Do(request)
	if err != nil {
		return fmt.Errorf("%w\n  hint: --server or AVAL_URL names the server", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusOK {
		return json.UnmarshalRead(reply.Body, into)
	}
	var problem door.Problem
	if json.UnmarshalRead(reply.Body, &problem) != nil || problem.Detail == "" {
		return fmt.Errorf("the server answered %d\n  hint: check --server or AVAL_URL", reply.StatusCode)
	}
	return errors.New(oneLine(problem.Detail))
}

var lineBreaks = strings.NewReplacer("\n", `[\n]`, "\t", `[\t]`)

// oneLine makes others' text safe for a terminal: it can hide nothing, move no cursor and fake no line of its own.
func oneLine(text string) string { return lineBreaks.Replace(i18n.Visible(text)) }
