package httpcall

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
)

func (c *client) Rehearse(call backend.Call, made backend.Reply) backend.Outcome {
	switch _, err := c.address(call.Request.Path); {
	case err != nil, made.Broken == action.NotSent:
		return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
	case made.Broken != "":
		return call.Unsure(made.Broken)
	}
	var body []byte
	if made.Result != nil {
		body = exact.Marshal(made.Result)
	}
	resp := &http.Response{StatusCode: made.Status, Body: io.NopCloser(bytes.NewReader(body))}
	return backend.Judge(call, c.readReply(context.Background(), resp, ""))
}
