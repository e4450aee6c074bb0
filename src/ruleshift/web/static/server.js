// Questions to the server. Each rejects with an Error whose message is for the user.

async function post(question, form, signal) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(form), signal };
  const response = await fetch(`api/${question}`, request).catch((error) => {
    throw signal?.aborted ? error : new Error("the server does not answer. Start 'ruleshift play' again.");
  });
  if (response.status >= 500) throw new Error("the server failed. Its terminal says why.");
  return response;
}

function checked(answer) {
  if (answer.error) throw new Error(answer.error);
  return answer;
}

export async function ask(question, form = {}, signal = null) {
  return checked(await (await post(question, form, signal)).json());
}

/** The answers to a question that has several, one to a line. */
export async function* listen(question, form, signal) {
  const { body } = await post(question, form, signal);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield checked(JSON.parse(line));
  }
}
