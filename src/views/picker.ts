import type { PickerData } from '../actions/views.js';
import { callTool, connectToHost, type Reply } from './host.js';

/** The keys that the picker reads of a pending or finished upload. */
interface Upload extends Reply {
  confirmToken?: string;
  summary?: string;
  reason?: string;
  irreversible?: string;
  path?: string;
  stage?: string;
  note?: string;
}

const input = document.querySelector('input')!;
const target = document.querySelector('#target')!;
/** What the model is told: the reply to each upload. */
const uploaded: Upload[] = [];
let picker: PickerData | undefined;
/** Files that are picked during an upload wait for its end. */
let queue = Promise.resolve();

const app = await connectToHost<PickerData>((data) => {
  picker = data;
  target.textContent = data
    ? `Choose or drop files for ${data.url ?? 'the whole site'}`
    : 'The picker could not be opened. The chat says why.';
  // An iPhone converts a HEIC photo to JPEG when the list leaves that type out.
  input.accept = data?.types.map((type) => `.${type}`).join(',') ?? '';
  input.disabled = !data;
});

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^data:[^,]*,?/, ''));
    reader.onerror = () => reject(new Error('It could not be read.'));
    reader.readAsDataURL(file);
  });
}

function ask<Answer extends string>(row: HTMLElement, question: string, answers: Answer[]): Promise<Answer> {
  return new Promise((resolve) => {
    const buttons = answers.map((answer) =>
      Object.assign(document.createElement('button'), {
        textContent: answer,
        onclick: () => resolve(answer),
      }),
    );
    row.replaceChildren(question, ...buttons);
  });
}

/** Undefined when the person leaves the file out. */
async function upload(file: File, row: HTMLElement): Promise<Upload | undefined> {
  const { url, largestBytes } = picker!;
  if (file.size === 0) throw new Error('It is empty.');
  if (file.size > largestBytes) throw new Error(`It is larger than ${largestBytes / 2 ** 20} MB.`);
  const base64 = await base64Of(file);
  const send = (filename: string, more?: object): Promise<Upload> => {
    row.textContent = `Uploading ${filename}…`;
    return callTool('automad_media', {
      action: 'upload',
      url,
      source: { filename, base64 },
      ...more,
    });
  };

  let reply = await send(file.name);
  let overwrite: true | undefined;
  if (reply.code === 'CONFLICT') {
    const answer = await ask(row, `The name ${file.name} is taken.`, ['Keep both', 'Replace', 'Skip']);
    if (answer === 'Skip') return undefined;
    overwrite = answer === 'Replace' || undefined;
    const suffix = `-${Date.now().toString(36)}`;
    reply = await send(overwrite ? file.name : file.name.replace(/(\.[^.]*)?$/, `${suffix}$1`), {
      overwrite,
    });
  }
  if (reply.confirmToken) {
    const question = [`${reply.summary}?`, reply.reason, reply.irreversible].filter(Boolean).join('\n');
    if ((await ask(row, question, ['Apply', 'Skip'])) === 'Skip') return undefined;
    reply = await send(file.name, { overwrite, confirm_token: reply.confirmToken });
  }
  if (reply.code) throw new Error(reply.message);
  return reply;
}

function uploadedText({ path, stage, note }: Upload): string {
  return [`Uploaded ${path}`, stage && `It waits in the stage ${stage}.`, note].filter(Boolean).join('\n');
}

async function uploadAll(files: File[]): Promise<void> {
  const earlier = uploaded.length;
  for (const file of files) {
    const row = document.querySelector('ul')!.appendChild(document.createElement('li'));
    try {
      const reply = await upload(file, row);
      row.textContent = reply ? uploadedText(reply) : `Skipped ${file.name}`;
      if (reply) uploaded.push(reply);
    } catch (error) {
      row.className = 'failed';
      row.textContent = `${file.name} failed. ${(error as Error).message}`;
    }
  }
  const paths = uploaded.slice(earlier).map(({ path }) => path);
  if (paths.length === 0) return;
  // A client may take neither. The model can then still list the files.
  await app
    .updateModelContext({ content: [{ type: 'text', text: JSON.stringify({ uploaded }) }] })
    .catch(() => {});
  app
    .sendMessage({ role: 'user', content: [{ type: 'text', text: `I uploaded ${paths.join(', ')}.` }] })
    .catch(() => {});
}

function take(list: FileList | null | undefined): void {
  const files = picker ? [...(list ?? [])] : [];
  queue = queue.then(() => uploadAll(files));
  input.value = '';
}

input.addEventListener('change', () => take(input.files));
document.addEventListener('paste', ({ clipboardData }) => take(clipboardData?.files));
document.addEventListener('dragover', (event) => event.preventDefault());
document.addEventListener('drop', (event) => {
  event.preventDefault();
  take(event.dataTransfer?.files);
});
