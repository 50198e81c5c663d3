export const markerOf = (text) => JSON.parse(/^<!-- stepsync:v1 (.*) -->/m.exec(text)?.[1] ?? "null");
