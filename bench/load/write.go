package load

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// writesPerUser keeps each user under Aval's default limit on proposals.
const writesPerUser = 100

// A writeCaller makes whole confirmed writes: the agent proposes, the user gets the card, and confirms it.
type writeCaller struct {
	*conn
	appKey string
	ticket struct {
		Agent string `json:"agent_token"`
		User  string `json:"user_token"`
	}
	writes int
}

func (w *writeCaller) call(id string) error {
	if w.writes++; w.writes%writesPerUser == 1 {
		// The stub's items are all alice's. In another tenant she is another user.
		opening := fmt.Sprintf(`{"tenant":%q,"user":{"id":"alice"}}`, id)
		if err := w.exchangeJSON(w.appKey, http.MethodPost, "/v1/conversations", opening, &w.ticket); err != nil {
			return err
		}
	}
	var action struct {
		ID, Status, Hash string
		Result           struct{ Receipt string }
	}
	proposal := fmt.Sprintf(`{"tool":"touch_item","arguments":{"id":%q}}`, id)
	err := w.exchangeJSON(w.ticket.Agent, http.MethodPost, "/v1/actions", proposal, &action)
	path := "/v1/actions/" + action.ID
	if err == nil {
		err = w.exchangeJSON(w.ticket.User, http.MethodGet, path, "", &action)
	}
	if err == nil {
		err = w.exchangeJSON(w.ticket.User, http.MethodPost, path+"/confirm", `{"hash":"`+action.Hash+`"}`, &action)
	}
	if err == nil && (action.Status != "succeeded" || action.Result.Receipt != "served-"+id) {
		err = fmt.Errorf("the write ended as %+v", action)
	}
	return err
}

func (w *writeCaller) exchangeJSON(secret, method, path, body string, into any) error {
	r, err := w.do(method, path, body, bearer(secret))
	if err != nil {
		return err
	}
	return json.Unmarshal(r.body, into)
}
