package door

import (
	"io"
	"mime"
	"net/http"
)

// Download answers with a file that fill writes. It returns an error only if nothing has been sent. After that it
// breaks the connection instead, so that half a file cannot pass for a whole one.
func Download(w http.ResponseWriter, name, contentType string, fill func(io.Writer) error) error {
	d := &download{ResponseWriter: w, name: name, contentType: contentType}
	err := fill(d)
	switch {
	case err == nil:
		d.start()
	case d.started:
		panic(http.ErrAbortHandler)
	}
	return err
}

type download struct {
	http.ResponseWriter
	name, contentType string
	started           bool
}

func (d *download) start() {
	if !d.started {
		d.started = true
		d.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
		write(d.ResponseWriter, http.StatusOK, []string{d.contentType}, nil)
	}
}

func (d *download) Write(p []byte) (int, error) {
	d.start()
	return d.ResponseWriter.Write(p)
}
