package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"
)

const testDocuments = "/v1/projects/p/databases/(default)/documents"

// rest is the application that the scripts have serve run: rest FILE [EXIT-CODE].
// It sends the file's requests and prints the replies. Each line is
//
//	STATUS METHOD PATH [Header=value | BODY]
//
// where ~ stands for the root of a database. Any other status ends it with code 99.
func rest() {
	script, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(string(script)) {
		parts := append(strings.SplitN(strings.TrimSpace(line), " ", 4), "")
		got, err := send(parts[1], strings.Replace(parts[2], "~", testDocuments, 1), parts[3])
		if err != nil || strconv.Itoa(got) != parts[0] {
			log.Printf("status %d, error %v: %s", got, err, line)
			os.Exit(99)
		}
	}
	if len(os.Args) > 2 {
		code, _ := strconv.Atoi(os.Args[2])
		os.Exit(code)
	}
}

func send(method, path, extra string) (status int, err error) {
	header, value, body := "", "", extra
	if !strings.HasPrefix(extra, "{") {
		header, value, _ = strings.Cut(extra, "=")
		body = ""
	}
	request, err := http.NewRequest(method, "http://"+os.Getenv("FIRESTORE_EMULATOR_HOST")+path, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	if header == "Host" {
		request.Host = value
	} else if header != "" {
		request.Header.Set(header, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	// Without white space, which protojson varies on purpose.
	fmt.Println(method, strings.Join(strings.Fields(string(reply)), ""))
	return response.StatusCode, err
}
