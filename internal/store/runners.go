package store

import (
	"time"

	"github.com/aval-gateway/aval/internal/action"
)

// A RunnerCall is one call, as a runner is handed it.
type RunnerCall struct {
	ID        string    `json:"id" doc:"What the report names."`
	Tool      string    `json:"tool"`
	Arguments string    `json:"arguments" doc:"A JSON object, as the exact text that the grant covers."`
	Action    string    `json:"action" doc:"The same on every attempt: an effect's idempotency key."`
	Grant     string    `json:"grant"`
	Deadline  time.Time `json:"deadline" doc:"With no report by then, a read fails and an effect is unknown."`
}

// RunnersOf is the subject to watch for calls that this node offers to a backend's runners. A call's id is the subject
// for its answer. Neither tells of other nodes.
func RunnersOf(backend string) string { return "runners of " + backend }

// HasRunner reports whether a runner is expected to ask for the backend's calls at a time.
func (r Reader) HasRunner(backend string, at time.Time) (bool, error) {
	n, err := one(r, value[int], `SELECT count(*) FROM runners WHERE backend = $1 AND ends_at > $2`, backend, micros(at))
	return n > 0, err
}

// ExpectRunner sets until when a backend counts as having a runner.
func (tx *Tx) ExpectRunner(backend string, until time.Time) error {
	return tx.execOne(`INSERT INTO runners (backend, ends_at) VALUES ($1, $2) ON CONFLICT (backend) DO UPDATE SET ends_at = $2`,
		backend, micros(until))
}

// Offer leaves a call for one runner to take, until a time.
func (tx *Tx) Offer(backend string, call *RunnerCall, isEffect bool, until time.Time) error {
	sealed, err := tx.store.seal(call, call.ID)
	if err != nil {
		return err
	}
	effect := ""
	if isEffect {
		effect = call.Action
	}
	tx.touched = append(tx.touched, RunnersOf(backend))
	return tx.execOne(`INSERT INTO runner_calls (id, backend, effect, state, ends_at, sealed)
		VALUES ($1, $2, $3, 'offered', $4, $5)`, call.ID, backend, effect, micros(until), sealed)
}

// Offered returns up to limit of the calls that can be taken at a time, oldest first.
func (r Reader) Offered(backend string, at time.Time, limit int) ([]*RunnerCall, error) {
	return all(r, func(row scanner) (*RunnerCall, error) {
		var (
			call   RunnerCall
			sealed []byte
		)
		if err := row.Scan(&call.ID, &sealed); err != nil {
			return nil, err
		}
		return &call, r.store.unseal(sealed, call.ID, &call)
	}, `SELECT id, sealed FROM runner_calls WHERE backend = $1 AND state = 'offered' AND ends_at > $2
		AND (effect = '' OR EXISTS (SELECT 1 FROM actions WHERE actions.id = effect AND status = 'running'))
		ORDER BY id LIMIT $3`, backend, micros(at), limit)
}

// Take marks an offered call as handed over, never to be handed over again.
func (tx *Tx) Take(id string, answerBy time.Time) error {
	return tx.execOne(`UPDATE runner_calls SET state = 'taken', ends_at = $2, sealed = NULL WHERE id = $1 AND state = 'offered'`,
		id, micros(answerBy))
}

// WithdrawOffer takes back a call. It fails with ErrChanged if a runner has it.
func (tx *Tx) WithdrawOffer(id string) error {
	return tx.execOne(`DELETE FROM runner_calls WHERE id = $1 AND state = 'offered'`, id)
}

// TakenEffect returns the action of a call that a runner of the backend has and has not answered, or "" for a read.
func (r Reader) TakenEffect(backend, id string) (string, error) {
	if !action.IsID(id) {
		return "", ErrNotFound
	}
	return one(r, value[string], `SELECT effect FROM runner_calls WHERE id = $1 AND backend = $2 AND state = 'taken'`, id, backend)
}

// AnswerCall leaves the answer to a taken call for the node that waits for it.
func (tx *Tx) AnswerCall(id string, answer any, until time.Time) error {
	sealed, err := tx.store.seal(answer, id)
	if err != nil {
		return err
	}
	tx.touched = append(tx.touched, id)
	return tx.execOne(`UPDATE runner_calls SET state = 'answered', ends_at = $2, sealed = $3 WHERE id = $1 AND state = 'taken'`,
		id, micros(until), sealed)
}

// CallAnswer reads what AnswerCall left into answer.
func (r Reader) CallAnswer(id string, answer any) error {
	sealed, err := one(r, value[[]byte], `SELECT sealed FROM runner_calls WHERE id = $1 AND state = 'answered'`, id)
	if err != nil {
		return err
	}
	return r.store.unseal(sealed, id, answer)
}

// ForgetCall deletes a call whose answer has been read.
func (tx *Tx) ForgetCall(id string) error {
	_, err := tx.exec(`DELETE FROM runner_calls WHERE id = $1`, id)
	return err
}
