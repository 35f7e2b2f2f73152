package ci

import (
	"encoding/xml"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

type testSuites struct {
	XMLName xml.Name  `xml:"testsuites"`
	Suite   testSuite `xml:"testsuite"`
}

type testSuite struct {
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Cases    []testCase `xml:"testcase"`
}

type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit returns a run as a test suite that fails exactly when the command does: a
// case for the run itself, which is in error if it broke, and one for each gate.
func JUnit(s *record.Summary) []byte {
	v := verdict.Of(s)
	detail := v.Word + ". " + v.Sentence
	for _, f := range s.Findings[:min(len(s.Findings), maxFindings)] {
		detail += "\n\n" + verdict.Title(f) + "\n" + f.Message + "\nFix: " + f.Fix
	}
	cases := []testCase{{Name: "the run is complete", Output: detail}}
	if reason := verdict.Unsound(s); reason != "" {
		cases[0].Error = &problem{Message: reason}
	}
	for _, g := range verdict.Gates(s) {
		c := testCase{Name: g.Expr, Output: "was " + g.Value}
		if !g.Passed {
			c.Failure = &problem{g.Expr + " failed: was " + g.Value, detail}
		}
		cases = append(cases, c)
	}
	return encodeSuite(s.Name, cases)
}

func encodeSuite(name string, cases []testCase) []byte {
	suite := testSuite{Name: "firedrill." + name, Tests: len(cases), Cases: cases}
	for i := range cases {
		cases[i].Class = suite.Name
		if cases[i].Failure != nil {
			suite.Failures++
		}
		if cases[i].Error != nil {
			suite.Errors++
		}
	}
	encoded, _ := xml.MarshalIndent(testSuites{Suite: suite}, "", "  ") // these types always encode
	return []byte(xml.Header + string(encoded) + "\n")
}
