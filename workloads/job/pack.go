package job

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"os"
)

// FilesVariable is the environment variable that holds a job's files, as a zip archive in base 64.
const FilesVariable = "FIREDRILL_FILES"

const (
	maxVariable = 32_000 // bytes; Cloud Run takes 32 KB
	maxUnpacked = 64 << 20
)

func pack(files []File) (string, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, file := range files {
		entry, err := writer.Create(file.Name)
		if err == nil {
			_, err = io.WriteString(entry, file.Text)
		}
		if err != nil {
			return "", err
		}
	}
	if err := writer.Close(); err != nil {
		return "", err
	}
	packed := base64.StdEncoding.EncodeToString(archive.Bytes())
	if len(packed) > maxVariable {
		return "", fmt.Errorf("the scenario and its indexes are %d KB when packed, and a Cloud Run variable holds at most %d; use Kubernetes",
			len(packed)/1000, maxVariable/1000)
	}
	return packed, nil
}

// Unpack writes the files in the value of FilesVariable into a folder that has none of their names.
func Unpack(packed, dir string) error {
	archive, err := base64.StdEncoding.DecodeString(packed)
	if err != nil {
		return err
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	for _, file := range files.File {
		if !file.Mode().IsRegular() || file.UncompressedSize64 > maxUnpacked/uint64(len(files.File)) {
			return fmt.Errorf("%s is too large, or is not a plain file", file.Name)
		}
	}
	return os.CopyFS(dir, files)
}
