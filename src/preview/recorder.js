// Runs in the page, and tells AgentForge what the user does there. What is typed into a secret field never leaves the page.
(() => {
  const secretFields = new WeakSet();
  const isSecret = (field) =>
    secretFields.has(field) ||
    field.type === 'password' ||
    /passw|one-time-code|cc-/i.test(`${field.autocomplete} ${field.name} ${field.id}`);
  const nameOf = (element) =>
    element.getAttribute('aria-label') ||
    element.labels?.[0]?.textContent ||
    element.placeholder ||
    element.textContent?.trim().slice(0, 60) ||
    (element.id ? `#${element.id}` : element.localName);
  const listen = (type, handle) => addEventListener(type, (event) => handle(event.target), true);

  // A "show password" button turns the field into plain text.
  listen('focusin', (field) => field.type === 'password' && secretFields.add(field));
  listen('click', (target) =>
    window.agentforgeSaw('click', nameOf(target.closest('a, button, label, input, [role]') ?? target), ''),
  );
  listen('input', (field) =>
    window.agentforgeSaw('type', nameOf(field), isSecret(field) ? '(left out)' : (field.value ?? '')),
  );
})();
