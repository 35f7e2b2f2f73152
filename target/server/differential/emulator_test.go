package differential

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// startEmulator runs Google's emulator on a loopback port until the test ends.
func startEmulator(tb testing.TB) (address string, pid int) {
	tb.Helper()
	java, err := exec.LookPath("java")
	if err != nil {
		tb.Skip("Google's emulator needs java, which is not on the PATH")
	}
	jar := emulatorJar(tb)
	listener := listen(tb)
	address, port := listener.Addr().String(), listener.Addr().(*net.TCPAddr).Port
	listener.Close()

	var output bytes.Buffer
	command := exec.Command(java, "-Duser.language=en", "-cp", jar,
		"com.google.cloud.datastore.emulator.firestore.CloudFirestore", "--host", "127.0.0.1", "--port", strconv.Itoa(port))
	command.Stdout, command.Stderr = &output, &output
	if err := command.Start(); err != nil {
		tb.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = command.Wait() // being killed is its usual end
		close(ended)
	}()
	stop := func() {
		_ = command.Process.Kill() // it may have ended already
		<-ended
	}
	tb.Cleanup(stop)

	for deadline := time.After(time.Minute); ; {
		if connection, err := net.DialTimeout("tcp", address, time.Second); err == nil {
			connection.Close()
			return address, command.Process.Pid
		}
		select {
		case <-ended:
			tb.Fatalf("the emulator ended before it listened:\n%s", &output)
		case <-deadline:
			stop()
			tb.Fatalf("the emulator did not listen within a minute:\n%s", &output)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func emulatorJar(tb testing.TB) string {
	tb.Helper()
	jar := os.Getenv("FIRESTORE_EMULATOR_JAR")
	if jar == "" {
		gcloud, err := exec.LookPath("gcloud")
		if err == nil {
			gcloud, err = filepath.EvalSymlinks(gcloud)
		}
		if err != nil {
			tb.Skip("Google's emulator was not found: install gcloud's cloud-firestore-emulator, or set FIRESTORE_EMULATOR_JAR")
		}
		jar = filepath.Join(filepath.Dir(gcloud), "..", "platform", "cloud-firestore-emulator", "cloud-firestore-emulator.jar")
	}
	if _, err := os.Stat(jar); err != nil {
		tb.Skipf("Google's emulator was not found: %v; set FIRESTORE_EMULATOR_JAR to its jar", err)
	}
	return jar
}

func listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	return listener
}
