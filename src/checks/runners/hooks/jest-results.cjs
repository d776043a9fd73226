// A results processor, since unlike a reporter it leaves the project's own reporters in place.
const { begin } = require('./report.cjs');

module.exports = (results) => {
  const { test, end } = begin('jest');
  for (const { testFilePath: file, testExecError, failureMessage, testResults } of results.testResults) {
    if (testExecError) test(file, [], 'failed', failureMessage ?? testExecError.message);
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const known = status === 'passed' || status === 'failed' ? status : 'skipped';
      test(file, [...ancestorTitles, title], known, failureMessages.join('\n'));
    }
  }
  end();
  return results;
};
