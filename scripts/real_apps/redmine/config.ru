# Starts Redmine with this run's password and API key, and logs each request with the names of its body's fields.
require File.expand_path("config/environment")

kim = User.find_by_login("kim")
kim.salt_password(ENV.fetch("PASSWORD"))
kim.save!
Token.create!(user: kim, action: "api").update_column(:value, ENV.fetch("API_KEY"))

names = lambda do |fields, outer = nil|
  fields.flat_map do |key, value|
    name = outer ? "#{outer}[#{key}]" : key
    next "#{name}=#{value}" if name == "_method"

    value.is_a?(Hash) ? names.call(value, name) : name
  end
end

run(lambda do |env|
  request = Rack::Request.new(env)
  line = "#{request.request_method} #{request.fullpath} #{names.call(request.POST).join(',')}"
  File.write(ENV.fetch("REQUEST_LOG"), "#{line.rstrip}\n", mode: "a")
  Rails.application.call(env)
end)
