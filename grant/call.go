package grant

import "context"

// MetaKey is the key of _meta that carries a grant to an MCP server over stdio, where there are no headers.
const MetaKey = "aval/grant"

// CallDigest identifies an MCP call over stdio. arguments are the JSON of that parameter, byte for byte as it is sent.
func CallDigest(tool string, arguments []byte) string { return Digest("tools/call", tool, arguments) }

// VerifyCall is [Verifier.Verify] for an MCP call over stdio, whose token is under [MetaKey].
func (v *Verifier) VerifyCall(ctx context.Context, token, tool string, arguments []byte) (Claims, error) {
	if token == "" {
		return Claims{}, ErrMissing
	}
	return v.verify(ctx, []string{token}, func() (string, error) { return CallDigest(tool, arguments), nil })
}

// VerifyRun is [Verifier.Verify] for a call that a runner has taken. arguments are its text, byte for byte.
func (v *Verifier) VerifyRun(ctx context.Context, token, tool string, arguments []byte) (Claims, error) {
	return v.verify(ctx, []string{token}, func() (string, error) { return Digest("RUN", tool, arguments), nil })
}
