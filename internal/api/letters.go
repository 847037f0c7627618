package api

import "github.com/aval-gateway/aval/internal/gate"

type seenLetter struct {
	Hash string `json:"hash" doc:"Of the action as it was shown."`
}

type takenLetter struct {
	Action *gate.View `json:"action"`
	EML    string     `json:"eml,omitempty" doc:"The message, as an .eml file. Absent if it must not be sent: see the action."`
}

type amendment struct {
	seenLetter
	gate.Amendment
	Comment string `json:"comment,omitempty"`
}

type attachedFile struct {
	File string `json:"file"`
	Data []byte `json:"data"`
}

func (a *API) letterRoutes() {
	route(a, operation{pattern: "POST /v1/actions/{id}/take", id: "takeLetter", by: "staff", summary: "Check an approved letter again, and take it to send by hand"},
		func(r *request[seenLetter]) (takenLetter, error) {
			v, eml, err := a.Gate.Take(r.Context(), r.caller, gate.Answer{Action: r.PathValue("id"), Hash: r.body.Hash})
			return takenLetter{v, string(eml)}, err
		})

	route(a, operation{pattern: "POST /v1/actions/{id}/amend", id: "amendLetter", by: "staff", summary: "Correct a letter that waits for approval"},
		func(r *request[amendment]) (*gate.View, error) {
			seen := gate.Answer{Action: r.PathValue("id"), Hash: r.body.Hash, Comment: r.body.Comment}
			return a.Gate.Amend(r.Context(), r.caller, seen, r.body.Amendment)
		})

	route(a, operation{pattern: "GET /v1/actions/{id}/attachments/{digest}", id: "getAttachment", by: "user, staff", summary: "Open an attachment of a letter"},
		func(r *request[none]) (attachedFile, error) {
			file, data, err := a.Gate.Attachment(r.Context(), r.caller, r.PathValue("id"), r.PathValue("digest"))
			return attachedFile{file, data}, err
		})
}
