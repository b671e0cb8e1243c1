// The user's files, by key. They stay here, so that the desk can be given them again.
const held = new Map();
let drops = 0;
// The local server keeps its copies when a page is reloaded, so no two pages may share a key.
const pageName = crypto.getRandomValues(new Uint32Array(2)).join("-");

// `named` pairs each file with its path in the drop.
function offer(named) {
  drops += 1;
  return named.map(([path, file]) => {
    const key = `${pageName}-${drops}/${path}`;
    held.set(key, file);
    return {key, size: file.size, date: file.lastModified / 1000};
  });
}

async function filesOfHandle(handle, folder = "") {
  if (handle.kind === "file") return [[folder + handle.name, await handle.getFile()]];
  const lists = [];
  for await (const child of handle.values()) lists.push(filesOfHandle(child, `${folder}${handle.name}/`));
  return (await Promise.all(lists)).flat();
}

async function filesOfEntry(entry) {
  const call = (target, method) => new Promise((done, failed) => target[method](done, failed));
  if (entry.isFile) return [[entry.fullPath.slice(1), await call(entry, "file")]];
  const reader = entry.createReader(), entries = [];
  // A folder is listed a hundred entries at a time.
  for (let some; (some = await call(reader, "readEntries")).length; ) entries.push(...some);
  return (await Promise.all(entries.map(filesOfEntry))).flat();
}

// Chromium cannot read a folder's entries from a page on disk, and Firefox has no handles.
// Both must be asked for while the drop lasts, so before anything is awaited.
async function dropped(transfer) {
  const items = Array.from(transfer.items).filter(item => item.kind === "file");
  const lists = items.map(item => {
    const entry = item.webkitGetAsEntry(), file = item.getAsFile();
    if (!entry?.isDirectory) return [[file.name, file]];
    const handle = item.getAsFileSystemHandle?.() ?? Promise.reject();
    return handle.then(filesOfHandle).catch(() => filesOfEntry(entry));
  });
  return (await Promise.all(lists)).flat();
}

// Its width and height, then a JPEG: upright, and with no metadata. Empty if it is no picture.
async function thumbnail(file, side) {
  try {
    const picture = await createImageBitmap(/\.tiff?$/i.test(file.name) ? await tiffPicture(file) : file);
    const scale = Math.min(1, side / Math.max(picture.width, picture.height));
    const [width, height] = [picture.width, picture.height].map(size => Math.max(1, Math.round(size * scale)));
    const canvas = new OffscreenCanvas(width, height), pen = canvas.getContext("2d", {willReadFrequently: true});
    Object.assign(pen, {fillStyle: "#fff", imageSmoothingQuality: "high"});
    pen.fillRect(0, 0, width, height);
    pen.drawImage(picture, 0, 0, width, height);
    picture.close();
    return new Blob([Uint16Array.of(width, height), await canvas.convertToBlob({type: "image/jpeg", quality: 0.7})]);
  } catch {
    return new Blob();
  }
}

// Null if the file has moved or changed since it was dropped, which reading one byte tells.
async function wanted({key, side}) {
  const file = held.get(key);
  return side ? thumbnail(file, side) : file?.slice(0, 1).arrayBuffer().then(() => file, () => null) ?? null;
}

function download({name, base64}) {
  const content = new Blob([Uint8Array.from(atob(base64), letter => letter.charCodeAt(0))]);
  const link = Object.assign(document.createElement("a"), {href: URL.createObjectURL(content), download: name});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
