package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/api"
	"github.com/aval-gateway/aval/internal/gate"
)

// answerFlags are those of the commands that answer an action. There is no --yes: an answer names what was seen.
type answerFlags struct {
	actionFlags
	Hash string `help:"The hash that aval show printed. With it, no question is asked."`
}

type approveCommand struct {
	answerFlags
	Comment string `help:"A note for colleagues."`
}

func (c *approveCommand) Run(ctx context.Context, term *terminal) error {
	v, err := c.answer(ctx, term, gate.VerbApprove, c.Comment)
	switch {
	case err != nil:
		return err
	case v.Status.WithStaff() && v.Review.Approved:
		term.printf("Approved. It still waits for: %s.", oneLine(strings.Join(v.Review.Awaited, ", ")))
		return nil
	case v.Status == action.Approved && v.Review.Approved:
		term.printf("Approved, but it has not run yet (%s).", v.Code)
		return nil
	}
	return reportAnswer(term, v, action.Succeeded)
}

type rejectCommand struct {
	answerFlags
	Reason string `required:"" help:"Why. The user and the agent are told."`
}

func (c *rejectCommand) Run(ctx context.Context, term *terminal) error {
	v, err := c.answer(ctx, term, gate.VerbReject, c.Reason)
	if err != nil {
		return err
	}
	return reportAnswer(term, v, action.Rejected)
}

// answer shows the action, and then answers with the hash of what it showed.
func (f *answerFlags) answer(ctx context.Context, term *terminal, verb gate.Verb, comment string) (*gate.View, error) {
	shown, err := f.fetch(ctx)
	if err != nil {
		return nil, err
	}
	printAction(term, shown)
	switch {
	case shown.Review.Own:
		return nil, gate.ErrOwnRequest
	case shown.Status.WithStaff() && !shown.Allows(verb):
		return nil, errors.New("it waits for other people than you, so nothing was changed")
	case !shown.Allows(verb):
		return nil, fmt.Errorf("it is %s, and does not wait for staff, so nothing was changed", shown.Status)
	case f.Hash != "" && f.Hash != shown.Hash:
		return nil, gate.ErrStaleHash
	case f.Hash == "" && !agrees(ctx, term, "Type yes to "+string(verb)+" this:"):
		return nil, errors.New("nothing was changed\n  hint: in a script, pass the --hash that `aval show` printed")
	}
	answered := new(gate.View)
	return answered, f.call(ctx, f.path()+"/"+string(verb), api.Answer{Hash: shown.Hash, Comment: comment}, answered)
}

func agrees(ctx context.Context, term *terminal, question string) bool {
	term.notef("\n%s", question)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- line
	}()
	select {
	case line := <-typed:
		return strings.EqualFold(strings.TrimSpace(line), "yes")
	case <-ctx.Done():
		return false
	}
}

func reportAnswer(term *terminal, v *gate.View, wanted action.Status) error {
	if v.Status != wanted {
		return fmt.Errorf("%s is %s: %s", v.ID, v.Status, oneLine(v.Message))
	}
	term.printf("%s is %s.", v.ID, v.Status)
	return nil
}
