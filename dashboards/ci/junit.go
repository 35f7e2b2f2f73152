package ci

import (
	"encoding/xml"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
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
	detail := strings.TrimSpace(v.Word + ". " + v.Sentence + "\n\n" + findingsText(verdict.Findings(s)))
	cases := []testCase{{Name: "the run is complete", Output: detail}}
	if reason := verdict.Unsound(s); reason != "" {
		cases[0].Error = &problem{Message: reason}
	}
	for _, g := range verdict.Gates(s) {
		c := testCase{Name: g.Expr, Output: g.Was()}
		if !g.Passed {
			c.Failure = &problem{g.Expr + " failed: " + g.Was(), detail}
		}
		cases = append(cases, c)
	}
	return encodeSuite(s.Name, cases)
}

func findingsText(findings []rules.Finding) string {
	var texts []string
	for _, f := range findings[:min(len(findings), maxFindings)] {
		texts = append(texts, verdict.Title(f)+"\n"+f.Message+"\nFix: "+f.Fix)
	}
	return strings.Join(texts, "\n\n")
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
