package grant_test

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/aval-gateway/aval/grant"
)

func Example() {
	// This stands in for Aval, which publishes its keys and signs a grant for each call.
	public, private, _ := ed25519.GenerateKey(nil)
	aval := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(grant.KeySet(map[string]ed25519.PublicKey{"k1": public}))
	}))
	defer aval.Close()
	avalURL := aval.URL
	token, _ := grant.Sign("k1", private, grant.Claims{
		Audience: "booking", Tenant: "default", User: "ines", Verified: true, Tool: "cancel_booking",
		Digest: grant.Digest("POST", "/bookings/B1/cancel", []byte("{}")),
	})

	// This is the backend.
	cancel := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		caller, _ := grant.FromContext(r.Context())
		fmt.Println("cancelling", r.PathValue("id"), "for", caller.User)
	})
	mux := http.NewServeMux()
	mux.Handle("POST /bookings/{id}/cancel", grant.ForTool("cancel_booking", cancel))
	verifier := grant.NewVerifier(grant.Config{KeysURL: avalURL + "/.well-known/jwks.json", Audience: "booking"})
	backend := verifier.Middleware(mux)

	for _, id := range []string{"B2", "B1", "B1"} {
		r, w := httptest.NewRequest(http.MethodPost, "/bookings/"+id+"/cancel", strings.NewReader("{}")), httptest.NewRecorder()
		r.Header.Set(grant.Header, token)
		backend.ServeHTTP(w, r)
		if refusal := w.Header().Get(grant.RefusedHeader); refusal != "" {
			fmt.Println(w.Code, refusal)
		}
	}
	// Output:
	// 403 wrong_request
	// cancelling B1 for ines
	// 409 reused
}
