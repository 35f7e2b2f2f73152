// Package differential holds only tests. They send the same requests to
// firedrill's server and to Google's emulator, and compare the answers.
//
// They need java and the emulator's jar, and are skipped without. The jar is
// the one that FIRESTORE_EMULATOR_JAR names, or else the one in gcloud's SDK.
package differential
