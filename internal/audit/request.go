package audit

import "context"

type requestKey struct{}

// WithRequest returns a context whose events carry the reference ref. Aval makes up the reference itself: one sent by
// a client could hold anything.
func WithRequest(ctx context.Context, ref string) context.Context {
	return context.WithValue(ctx, requestKey{}, ref)
}

// RequestOf returns the reference given to WithRequest, or "".
func RequestOf(ctx context.Context) string {
	ref, _ := ctx.Value(requestKey{}).(string)
	return ref
}
