package door

import (
	"io"
	"mime"
	"net/http"
	"time"
)

// downloadPatience is how long a client may take over one piece of a file. The whole may take any time.
const downloadPatience = time.Minute

// Download answers with a file that fill writes. It returns an error only if nothing has been sent. After that it
// breaks the connection instead, so that half a file cannot pass for a whole one.
func Download(w http.ResponseWriter, name, contentType string, fill func(io.Writer) error) error {
	d := &download{ResponseWriter: w, name: name, contentType: contentType}
	d.setDeadline(time.Time{})
	err := fill(d)
	d.setDeadline(time.Now().Add(downloadPatience)) // for what is still buffered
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
	d.setDeadline(time.Now().Add(downloadPatience))
	defer d.setDeadline(time.Time{}) // over HTTP/2 it would end the reply while the next piece is being found
	return d.ResponseWriter.Write(p)
}

func (d *download) setDeadline(at time.Time) {
	_ = http.NewResponseController(d.ResponseWriter).SetWriteDeadline(at) // a writer that has none has none to move
}
