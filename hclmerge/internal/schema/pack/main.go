// Pack turns the schemas of one provider into its built-in shapes. .ci/shapes
// runs it.
//
//	terraform providers schema -json | pack VERSION > NAME-VERSION.gz
package main

import (
	"compress/gzip"
	"errors"
	"io"
	"log"
	"os"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: terraform providers schema -json | pack VERSION")
	}
	if err := pack(os.Stdout, os.Stdin, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func pack(w io.Writer, r io.Reader, version string) error {
	text, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	set, err := schema.Parse(text)
	if err != nil {
		return err
	}
	out, err := gzip.NewWriterLevel(w, gzip.BestCompression)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, set.Pack(version))
	return errors.Join(err, out.Close())
}
